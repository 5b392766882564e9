-- Completes or releases a claim if it is still the caller's. See once-claim.lua for its value.
-- ARGV     the caller's claim, and what replaces it unless it is to be released
-- Returns  1 if the claim was the caller's, or else 0
local state, expiryMillis = readValue()
if state ~= ARGV[1] then
  return 0
end
if ARGV[2] then
  allowSetAboveMaxMemory()
  writeValue(ARGV[2], expiryMillis)
else
  redis.call('DEL', key)
end
return 1
