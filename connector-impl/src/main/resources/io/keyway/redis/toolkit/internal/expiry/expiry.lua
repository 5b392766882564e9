-- The start of every script of a lock or a claim. KEYS[1] has no TTL, so that no volatile-* policy
-- evicts it. It holds "@<expiry time in milliseconds> <value>" instead. In format version 1 it
-- holds only the value, and has a TTL.
local key = KEYS[1]
local time = redis.call('TIME')
local nowMicros = time[1] * 1000000 + time[2]
local nowMillis = math.floor(nowMicros / 1000)

-- Returns the value, or nil if it is absent or expired, and the expiry time, or nil if it has none.
local function readValue()
  local stored = redis.call('GET', key) or nil
  local expiryText, valueIndex = string.match(stored or '', '^@(%d+) ()')
  if not expiryText then
    return stored
  end
  local expiryMillis = tonumber(expiryText)
  return expiryMillis >= nowMillis and string.sub(stored, valueIndex) or nil, expiryMillis
end

-- Returns whether this login may run the command. Redis 6.2 has no acl_check_cmd, so there it runs.
local function isPermitted(...)
  if redis.acl_check_cmd then
    local commandExists, permitted = pcall(redis.acl_check_cmd, ...)
    return commandExists and permitted
  end
  local reply = redis.pcall(...)
  return type(reply) ~= 'table' or not reply.err
end

-- If this login cannot run ExpirySweeper's commands, only a TTL can delete the key.
local function writeValue(value, expiryMillis)
  redis.call('SET', key, string.format('@%d ', expiryMillis) .. value)
  if not (isPermitted('SCAN', '0', 'COUNT', '1') and isPermitted('GETRANGE', key, '0', '0')) then
    redis.call('PEXPIREAT', key, string.format('%d', expiryMillis))
  end
end

-- Above maxmemory, a script may SET only after another write. That SET must follow, and replaces
-- this TTL. DEL would not do: during a slot migration, the key would then belong to the target.
local function allowSetAboveMaxMemory()
  redis.call('PEXPIRE', key, '315360000000')
end
