-- Resets the idle time of the entries that this consumer is processing, so that no other consumer
-- claims them, and releases its other pending entries for redelivery. Their delivery never began,
-- so it is not counted. ARGV[3..]: the ids of the entries that it is processing.
local ownedIds = {}
for i = 3, #ARGV do
  ownedIds[ARGV[i]] = true
end
for _, pending in ipairs(redis.call('XPENDING', stream, group, '-', '+', 100000, thisConsumer)) do
  if ownedIds[pending[1]] then
    claimEntry(thisConsumer, pending[1], pending[4])
  else
    scheduleRetry(pending[1], math.max(pending[4] - 1, 0), 0)
  end
end
return buildReply()
