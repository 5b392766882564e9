-- Creates the group at ARGV[3] unless it exists. ARGV[4] is 1 if the consumer has joined before.
-- Returns the last id that the group has delivered, and why it may skip entries, if it may.
local function getLastDeliveredId()
  if redis.call('EXISTS', stream) == 1 then
    for _, info in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
      info = toTable(info)
      if info['name'] == group then
        return info['last-delivered-id']
      end
    end
  end
end

local function isAheadOfStream()
  local lastId = toTable(redis.call('XINFO', 'STREAM', stream))['last-generated-id']
  return padId(getLastDeliveredId()) > padId(lastId)
end

local warning = false
if not getLastDeliveredId() then
  redis.call('XGROUP', 'CREATE', stream, group, ARGV[3], 'MKSTREAM')
  redis.call('DEL', retries, unpack(KEYS, 4)) -- Typed messages add the index of order.lua.
  if ARGV[4] == '1' and isAheadOfStream() then -- The stream was deleted, so all its entries are new.
    redis.call('XGROUP', 'SETID', stream, group, 0)
  elseif ARGV[4] == '1' and redis.call('XRANGE', stream, '-', getLastDeliveredId(), 'COUNT', 1)[1] then
    -- These entries preceded the lost group, or a new stream has explicit ids. Both look the same.
    warning = 'was created again in'
  end
end
if ARGV[4] == '0' and isAheadOfStream() then
  warning = 'is ahead of'
end
return buildReply({getLastDeliveredId(), warning})
