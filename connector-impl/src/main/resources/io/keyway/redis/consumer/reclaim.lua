-- Schedules a retry of entries idle for claimAfter, and removes idle consumers with no entries.
-- ARGV[3]: claimAfter in milliseconds.
local claimAfter = tonumber(ARGV[3])
local limit = 1000

for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', stream, group)) do
  consumer = toTable(consumer)
  local name, count = consumer['name'], consumer['pending']
  if name == thisConsumer then
    -- renew.lua handles these.
  elseif count == 0 then
    if consumer['idle'] >= claimAfter then
      -- Redis 6.2 rejects this while it is out of memory, which must not stop consumption.
      redis.pcall('XGROUP', 'DELCONSUMER', stream, group, name)
    end
  elseif name == RETRY_CONSUMER then
    if count > redis.call('ZCARD', retries) then -- The set was deleted or evicted.
      for _, pending in ipairs(redis.call('XPENDING', stream, group, '-', '+', count, name)) do
        redis.call('ZADD', retries, 'NX', 0, padId(pending[1]))
      end
    end
  elseif limit > 0 and name ~= BLOCKED_CONSUMER and name ~= READY_CONSUMER then
    local idle = redis.call('XPENDING', stream, group, 'IDLE', claimAfter, '-', '+', limit, name)
    for _, pending in ipairs(idle) do
      scheduleRetry(pending[1], pending[4], 0)
    end
    limit = limit - #idle
  end
end
return buildReply()
