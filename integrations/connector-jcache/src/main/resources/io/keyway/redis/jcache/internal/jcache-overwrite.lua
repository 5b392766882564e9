-- The fast path of jcache-write.lua, which runs before the preludes create their functions.
-- ARGV[3] is the presence channel, and is set only for a put that keeps the TTL and has no lock.
local entryFields = redis.call('HKEYS', KEYS[1])
if ARGV[3] and #entryFields == 1 and entryFields[1] == 'value'
    and redis.pcall('PUBSUB', 'NUMSUB', ARGV[3])[2] == 0 then
  redis.call('HSET', KEYS[1], 'value', ARGV[2])
  return 1
end
