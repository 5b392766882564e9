-- Takes one entry that is due for redelivery. ARGV[3]: maxDeliveries. ARGV[4]: 1 to omit its fields.
-- Returns its id, fields, delivery count and due time, or else the milliseconds until one is due, or
-- nothing.
--
-- The count is incremented here, before the delivery and for this entry alone. So an entry that
-- crashes the JVM each time is dead-lettered, and the others of its batch are not. For the
-- same reason each gets one such delivery even if maxDeliveries is 1.
local limit = math.max(tonumber(ARGV[3]), 2)
for _ = 1, 100 do
  if #deadLetteredIds > 0 or deadLetterError then
    break -- One copy of an entry per call, since it may be large.
  end
  local first = redis.call('ZRANGE', retries, 0, 0, 'WITHSCORES')
  if #first == 0 then
    return buildReply()
  end
  local waitMillis = first[2] - getTimeMillis()
  if waitMillis > 0 then
    return buildReply(waitMillis)
  end
  local paddedId, reason = first[1]:match('^(%S+) ?(.*)$')
  local pending = findPending(RETRY_CONSUMER, paddedId)
  redis.call('ZREM', retries, first[1])
  local fields = pending and getFieldsOrDrop(pending[1])
  if fields and reason ~= '' then
    moveToDeadLetters(pending[1], fields, pending[4], reason)
  elseif fields and pending[4] >= limit then
    moveToDeadLetters(pending[1], fields, pending[4],
        'no outcome was reported: its consumer died or was cut off')
  elseif fields then
    claimEntry(thisConsumer, pending[1], pending[4] + 1)
    return buildReply(
        {pending[1], ARGV[4] == '1' and {} or fields, pending[4] + 1, tonumber(first[2])})
  end
end
return buildReply(0)
