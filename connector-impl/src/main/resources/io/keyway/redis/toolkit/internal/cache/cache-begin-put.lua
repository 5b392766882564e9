-- Marks an entry as being written. Any other change of the entry removes or replaces the mark.
-- Returns the microseconds since the entry's last recorded eviction, or -1.
local key = KEYS[1]
local isNew = redis.call('EXISTS', key) == 0
redis.call('HSET', key, 'writer', ARGV[1])
if isNew then
  redis.call('PEXPIRE', key, EVICTION_RETENTION)
end
return getEvictionAgeMicros(key)
