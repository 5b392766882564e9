-- Evicts an entry unless it has the value with this SHA-1 digest. An empty entry is evicted too, so
-- that an older transaction does not fill it, unless a running put is about to record its own time.
local key, digest, holdOff = KEYS[1], ARGV[1], tonumber(ARGV[2])
local value, absent, token, writer =
  unpack(redis.call('HMGET', key, 'value', 'absent', 'token', 'writer'))
if (value and redis.sha1hex(value) ~= digest) or absent or token or not (value or writer) then
  removeValue(key, holdOff)
end
return 0
