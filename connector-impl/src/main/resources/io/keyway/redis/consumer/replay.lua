-- Moves dead letters back into the stream, oldest first, addressed to this group alone.
-- ARGV[3..]: the lowest and the highest id to move, and the maximum count. A highest id of + stands
-- for the newest letter. Returns the number moved, and the highest id for the next call.
local highestId, count = ARGV[4], 0
if highestId == '+' then
  local newest = redis.call('XREVRANGE', deadLetters, '+', '-', 'COUNT', 1)[1]
  highestId = newest and newest[1] or '0-0'
end
for id, fields in iterateEntries(deadLetters, ARGV[3], highestId, tonumber(ARGV[5])) do
  -- Fields 3 to 6 are keyway.deliveries and keyway.reason.
  redis.call('XADD', stream, '*', 'keyway.group', group, fields[1], fields[2], unpack(fields, 7))
  redis.call('XDEL', deadLetters, id)
  count = count + 1
end
return buildReply({count, highestId})
