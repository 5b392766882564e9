-- Advances the keys whose head this consumer has finished, and takes entries that are ready.
-- ARGV[3..]: the maximum count, the size at which to stop in bytes, and those keys.
-- Returns whether entries are still blocked, whether any are still ready, and the entries taken,
-- each as its id, fields and delivery count.
for i = 5, #ARGV do
  advanceKey(redis.sha1hex(ARGV[i]))
end

local taken, remainingBytes = {}, tonumber(ARGV[4])
local count = tonumber(ARGV[3])
local ready = count > 0 and redis.call('XPENDING', stream, group, '-', '+', count, READY_CONSUMER)
for _, pending in ipairs(ready or {}) do
  local fields = getFieldsOrDrop(pending[1])
  if fields then
    claimEntry(thisConsumer, pending[1], pending[4] + 1)
    taken[#taken + 1] = {pending[1], fields, pending[4] + 1}
    for _, text in ipairs(fields) do
      remainingBytes = remainingBytes - #text
    end
    if remainingBytes <= 0 then
      break
    end
  end
end
return buildReply({hasPending(BLOCKED_CONSUMER) and 1 or 0, hasPending(READY_CONSUMER) and 1 or 0, taken})
