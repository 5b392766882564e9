-- Decides which of the entries that this consumer has just read may be delivered, and blocks the
-- others without counting a delivery.
-- ARGV[3..]: for each entry in id order, its id, 1 if it has a key or else 0, and the key.
-- Returns the ids of the heads, or nothing if the index is incomplete and the call must be repeated.
local digests = {}
for i = 3, #ARGV, 3 do
  digests[ARGV[i]] = ARGV[i + 1] == '1' and redis.sha1hex(ARGV[i + 2])
end
if not indexEntries(ARGV[#ARGV - 2], digests) then
  return buildReply()
end

local heads, admitted = {}, {}
for i = 3, #ARGV, 3 do
  local id, digest = ARGV[i], digests[ARGV[i]]
  local pending = digest and findPending(thisConsumer, id)
  if pending then
    -- The cursor is past an entry that was read again after XGROUP SETID.
    redis.call('ZADD', order, 0, digest .. padId(id))
    heads[digest] = heads[digest] or advanceKey(digest)
    if heads[digest] == id then
      admitted[#admitted + 1] = id
    else
      claimEntry(BLOCKED_CONSUMER, id, math.max(pending[4] - 1, 0))
    end
  end
end
return buildReply(admitted)
