-- Advances keys whose head was finished without a call of order-take.lua: its consumer died, or it
-- was dropped, dead-lettered or acknowledged by someone else. Rebuilds an index that was lost.
-- ARGV[3]: the digest after which to start, or ''. Returns the one at which it stopped, or ''.
local cursor = findCursor()
if hasPending(BLOCKED_CONSUMER, cursor and '(' .. cursor) then
  indexEntries('+', {})
end

local digest = ARGV[3]
for _ = 1, 500 do
  local member = findFirstMember(digest == '' and '[0' or '(' .. digest .. '~', '+')
  if not member then
    return buildReply('')
  end
  digest = member:sub(1, DIGEST_LENGTH)
  advanceKey(digest)
end
return buildReply(digest)
