-- Records a failed delivery, unless another consumer has taken the entry over.
-- ARGV[3..]: the id, maxDeliveries, the milliseconds until the next delivery, and the reason.
local id = ARGV[3]
local pending = findPending(thisConsumer, id)
local fields = pending and getFieldsOrDrop(id)
if fields and pending[4] >= tonumber(ARGV[4]) then
  moveToDeadLetters(id, fields, pending[4], ARGV[6])
elseif fields then
  scheduleRetry(id, pending[4], getTimeMillis() + ARGV[5])
end
return buildReply()
