-- Publishes an entry's changes while its cache has listeners. The prelude defines database.
local origin, channel = '-', nil

-- A listener subscribes to the presence channel on every primary, so the local count is exact.
local function hasListeners(key)
  if channel == nil then
    channel = string.match(key, '^[^{]*{[^:}]*') .. ':}:events:' .. database
    if redis.pcall('PUBSUB', 'NUMSUB', '__keyspace@0__:' .. channel)[2] == 0 then
      channel = false
    end
  end
  return channel
end

local function publishEvent(eventType, key, value, previous)
  local ttl = formatInteger(redis.call('PTTL', key))
  -- A login without the channel permission can still write.
  redis.pcall('PUBLISH', channel,
    table.concat({eventType, origin, ttl, #key, #value, key .. value .. (previous or '')}, ' '))
end

local storeSilently, removeSilently = storeValue, removeValue

local function storeValue(key, value, ...)
  local previous = hasListeners(key) and readValue(key)
  storeSilently(key, value, ...)
  if channel then
    publishEvent(previous and 'UPDATED' or 'CREATED', key, value, previous)
  end
end

local function removeValue(key, ...)
  local previous = hasListeners(key) and readValue(key)
  removeSilently(key, ...)
  if previous then
    publishEvent('REMOVED', key, previous)
  end
end
