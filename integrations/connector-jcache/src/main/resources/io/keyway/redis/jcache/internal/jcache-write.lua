-- Applies an EntryStore.Write. Returns -1 if the lock prevents it, 0 if the entry had no value,
-- and otherwise the previous value if requested, or 1. jcache-overwrite.lua defines entryFields.
local key, newValue = KEYS[1], ARGV[2]
local operation, token, creationTtl, updateTtl, returnsValue, writer =
  string.match(ARGV[1], '(%S+) (%S*) (%S+) (%S+) (%S+) (%S+)')
local EXPIRED = -2

local exists, claimed = false, false
for _, field in ipairs(entryFields) do
  exists, claimed = exists or field == 'value', claimed or field == 'due'
end
if token ~= '' then
  if redis.call('HGET', key, 'token') ~= token then
    return -1
  end
  redis.call('HDEL', key, 'token', 'due')
elseif claimed and operation ~= 'TOUCH' then
  -- A write waits for an exclusive lock, whereas it invalidates a load.
  local owner, due = unpack(redis.call('HMGET', key, 'token', 'due'))
  if owner and owner:sub(1, 1) == '!' and due * 1000 > getTimeMicros() then
    return -1
  end
end

local result = exists and (returnsValue == '1' and readValue(key) or 1) or 0
local ttl = tonumber(exists and updateTtl or creationTtl)
origin = writer

local function changeTtl()
  local previousTtl = ttl ~= NO_TTL and hasListeners(key) and redis.call('PTTL', key)
  local value = previousTtl and (previousTtl < 0 or ttl < previousTtl) and readValue(key)
  if ttl == NO_TTL then
    redis.call('PERSIST', key)
  else
    redis.call('PEXPIRE', key, formatInteger(ttl))
  end
  if value then
    publishEvent('SHORTENED', key, value)
  end
end

if operation == 'REMOVE' then
  removeValue(key)
elseif operation == 'PUT' or operation == (exists and 'REPLACE' or 'PUT_IF_ABSENT') then
  if ttl ~= EXPIRED then
    storeValue(key, newValue, ttl)
  elseif exists then
    storeValue(key, newValue, KEEP_TTL)
    changeTtl()
  else
    removeValue(key)
  end
elseif operation == 'TOUCH' and exists and ttl ~= KEEP_TTL then
  changeTtl()
end
return result
