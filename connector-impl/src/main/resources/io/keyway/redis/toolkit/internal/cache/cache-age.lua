-- Returns the microseconds since the eviction that a key records, or -1.
local function getEvictionAgeMicros(key)
  local evicted = redis.call('HGET', key, 'evicted')
  if not evicted then
    return -1
  end
  local time = redis.call('TIME')
  return math.max(0, time[1] * 1000000 + time[2] - evicted)
end
