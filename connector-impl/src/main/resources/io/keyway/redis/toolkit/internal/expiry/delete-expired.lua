-- Deletes a lock or a claim if it has expired.
-- Returns  1 if it was deleted, or else 0
local value, expiryMillis = readValue()
return expiryMillis and not value and redis.call('DEL', key) or 0
