-- Removes an entry for a clear. The record of a recent eviction stays: it may be later than the
-- clear's own record.
local key = KEYS[1]
local ageMicros = getEvictionAgeMicros(key)
local remaining = tonumber(ARGV[1]) - ageMicros / 1000
if ageMicros < 0 or remaining < 1 then
  return redis.call('DEL', key)
end
redis.call('HDEL', key, 'value', 'absent', 'token', 'due', 'writer')
return redis.call('PEXPIRE', key, string.format('%.0f', remaining))
