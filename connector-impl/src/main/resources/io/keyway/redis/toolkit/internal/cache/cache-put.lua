-- Stores a value or an absence. With a token, evicts instead unless the entry still has that mark.
local key = KEYS[1]
local token, holdOff, ttl, value = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

if ttl == 0 or (token ~= '' and redis.call('HGET', key, 'writer') ~= token) then
  removeValue(key, holdOff)
  return 0
end
storeValue(key, value or '', ttl)
-- For a transaction that began earlier, a put is an eviction of the value that it has read.
redis.call('HSET', key, 'evicted', formatInteger(getTimeMicros()))
if not value then
  redis.call('HSET', key, 'absent', '1')
  redis.call('HDEL', key, 'value')
end
return 1
