-- Takes a lock if it is free. It follows expiry.lua.
-- Value    held: "<fencing token> <owner>", and " wanted" if a caller is waiting
--          recently released: "<fencing token>", with a TTL
-- ARGV     the owner, the lease time in milliseconds, "wait" if the caller listens for a release
-- Returns  the fencing token, or else 0 minus the milliseconds until the holder's lease ends
local state, expiryMillis = readValue()
if state and string.find(state, ' ', 1, true) then
  if ARGV[3] == 'wait' and string.sub(state, -7) ~= ' wanted' then
    redis.call('APPEND', key, ' wanted')
  end
  -- If a version 1 key's TTL was removed, the caller retries after its own lease time.
  local remainingMillis = expiryMillis and expiryMillis - nowMillis or redis.call('PTTL', key)
  return -(remainingMillis >= 0 and remainingMillis or tonumber(ARGV[2]))
end

-- The clock keeps tokens increasing after the key expires, so no permanent counter is needed.
local token = math.max(tonumber(state or 0) + 1, nowMicros)
writeValue(string.format('%d %s', token, ARGV[1]), nowMillis + ARGV[2])
return token
