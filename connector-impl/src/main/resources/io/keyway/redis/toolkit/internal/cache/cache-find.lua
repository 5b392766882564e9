-- Reads a cache entry. If it needs loading and has no running load, claims it for the caller.
local key = KEYS[1]
local newToken, loadTimeout, staleFor = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local claimTtl, deleteValue, ownToken = tonumber(ARGV[4]), ARGV[5] == '1', ARGV[6]

if deleteValue then
  redis.call('HDEL', key, 'value')
end
local value, absent, token, claimExpiry, holdOff, evicted =
  unpack(redis.call('HMGET', key, 'value', 'absent', 'token', 'due', 'held', 'evicted'))
if token == ownToken then
  return {'OWN'}
end
local cached = value or absent
if cached and (staleFor == 0 or redis.call('PTTL', key) > staleFor) then
  return {'CACHED', value}
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local evictionAgeMicros = evicted and math.max(0, time[1] * 1000000 + time[2] - evicted) or -1
-- In format version 1 a tombstone has no time, and lasts until the key expires.
if holdOff and evictionAgeMicros < holdOff * 1000 then
  return {'TOMBSTONE'}
elseif holdOff then
  redis.call('HDEL', key, 'held')
end
if claimExpiry and tonumber(claimExpiry) > now then
  return cached and {'CACHED', value} or {'LOADING', token, evictionAgeMicros}
end

-- A replacement load reuses the token, or loads that all exceed loadTimeout would never fill.
local isFirst = token and 0 or 1
token = token or newToken
claimExpiry = string.format('%.0f', now + loadTimeout)
redis.call('HSET', key, 'token', token, 'due', claimExpiry)
if not cached and redis.call('PTTL', key) < claimTtl then
  redis.call('PEXPIRE', key, ARGV[4])
end
return {'CLAIMED', token, evictionAgeMicros, claimExpiry, isFirst}
