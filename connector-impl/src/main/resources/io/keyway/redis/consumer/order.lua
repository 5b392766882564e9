-- Follows group.lua in the scripts that keep typed messages with one ordering key in order.
--
-- The sorted set `order` lists each pending entry that has a key as the key's SHA-1 followed by the
-- padded id. The first entry of a key is its head, and only a head may be delivered. The others
-- stay pending, owned by BLOCKED_CONSUMER. One that becomes the head moves to READY_CONSUMER, from
-- which any consumer takes it. A member whose entry is no longer pending is removed when it is
-- found, so acknowledging and dead-lettering need not know about keys.
--
-- One more member, '#' and a padded id, is the cursor: all entries up to it have been indexed.
local order = KEYS[4]
local DIGEST_LENGTH = 40
local MAX_INDEXED_PER_CALL = 5000

-- After a first write, a server that is out of memory lets a script go on, so it can be drained.
redis.call('ZREM', order, '')

local function findFirstMember(min, max)
  return redis.call('ZRANGEBYLEX', order, min, max, 'LIMIT', 0, 1)[1]
end

local function findCursor()
  local member = findFirstMember('[#', '($')
  return member and member:sub(2)
end

local function readKeyDigest(id)
  local entry = redis.call('XRANGE', stream, id, id)[1]
  local key = entry and toTable(entry[2])['key']
  return key and redis.sha1hex(key)
end

-- Indexes the pending entries up to `lastId`. Another consumer may have read some of them and not
-- admitted them yet. `digests` has those of the caller's entries by id, and false for no key.
-- Returns false if the limit for one call was reached.
local function indexEntries(lastId, digests)
  local cursor = findCursor()
  local start = cursor and '(' .. cursor or '-'
  local entries = redis.call('XPENDING', stream, group, start, lastId, MAX_INDEXED_PER_CALL)
  for _, pending in ipairs(entries) do
    local digest = digests[pending[1]]
    if digest == nil then
      digest = readKeyDigest(pending[1])
    end
    if digest then
      redis.call('ZADD', order, 0, digest .. padId(pending[1]))
    end
  end
  if #entries > 0 then
    redis.call('ZREMRANGEBYLEX', order, '[#', '($')
    redis.call('ZADD', order, 0, '#' .. padId(entries[#entries][1]))
  end
  return #entries < MAX_INDEXED_PER_CALL
end

-- Removes a key's finished entries and unblocks its head. Returns the head's id, if there is one.
local function advanceKey(digest)
  while true do
    local member = findFirstMember('[' .. digest, '(' .. digest .. '~')
    if not member then
      return nil
    end
    local id = member:sub(DIGEST_LENGTH + 1)
    local pending = redis.call('XPENDING', stream, group, id, id, 1)[1]
    if pending and (pending[2] ~= BLOCKED_CONSUMER or claimEntry(READY_CONSUMER, id, pending[4])) then
      return pending[1]
    end
    redis.call('ZREM', order, member)
  end
end

local function hasPending(consumer, start)
  return #redis.call('XPENDING', stream, group, start or '-', '+', 1, consumer) > 0
end
