-- Access to cache entries: see CacheEngine.PRELUDE. docs/formats.md describes the fields.
local NO_TTL, KEEP_TTL, EVICTION_RETENTION = 0, -1, 300000

local function getTimeMicros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function formatInteger(number)
  return string.format('%.0f', number)
end

local function readValue(key)
  return redis.call('HGET', key, 'value')
end

local function storeValue(key, value, ttl, isFill)
  -- HSET goes first: a full server refuses only a script's first write.
  if redis.call('HSET', key, 'value', value) == 1 or redis.call('HLEN', key) > 1 then
    -- A fill keeps the token of a pending put.
    redis.call('HDEL', key, 'absent', 'token', 'due', 'held', isFill and 'token' or 'writer')
  end
  if ttl == NO_TTL then
    redis.call('PERSIST', key)
  elseif ttl ~= KEEP_TTL then
    redis.call('PEXPIRE', key, formatInteger(ttl))
  end
end

local function removeValue(key, holdOff)
  holdOff = holdOff or 0
  local evicted = formatInteger(getTimeMicros())
  -- A full server rejects this write. It stores no fill either, so only holdOff needs a record.
  if type(redis.pcall('HSET', key, 'evicted', evicted)) == 'table' then
    redis.call('DEL', key)
    if holdOff == 0 then
      return
    end
  end
  redis.call('HDEL', key, 'value', 'absent', 'token', 'due', 'held', 'writer')
  if holdOff ~= 0 then
    redis.call('HSET', key, 'evicted', evicted, 'held', formatInteger(holdOff))
  end
  redis.call('PEXPIRE', key, formatInteger(math.max(EVICTION_RETENTION, holdOff)))
end
