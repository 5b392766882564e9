-- Stores a loader's result, unless the entry was evicted or filled since the token was issued.
local key = KEYS[1]
local token, ttl, value = ARGV[1], ARGV[2], ARGV[3]

if redis.call('HGET', key, 'token') ~= token then
  return 0
end
if ttl == '0' then
  -- An absence that is not cached. The key keeps its expiry and the time of its last eviction.
  redis.call('HDEL', key, 'value', 'absent', 'token', 'due')
  return 1
end
if value then
  storeValue(key, value, tonumber(ttl), true)
  return 1
end
-- HSET goes first: a full server refuses only a script's first write.
redis.call('HSET', key, 'absent', '1')
redis.call('HDEL', key, 'value', 'token', 'due')
redis.call('PEXPIRE', key, ttl)
return 1
