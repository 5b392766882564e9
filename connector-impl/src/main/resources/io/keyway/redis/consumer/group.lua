-- The prelude of every consumer group script. Each script's own arguments begin at ARGV[3].
--
-- An entry that awaits redelivery stays pending, owned by RETRY_CONSUMER, and is listed
-- in the sorted set `retries` with the time at which it is due.
local stream, retries, deadLetters = KEYS[1], KEYS[2], KEYS[3]
local group, thisConsumer = ARGV[1], ARGV[2]
local RETRY_CONSUMER = 'keyway-retry'
local BLOCKED_CONSUMER, READY_CONSUMER = 'keyway-blocked', 'keyway-ready' -- See order.lua.

-- The entries that a script dropped or dead-lettered, for the consumer's counters and log.
local droppedCount, deadLetteredIds, deadLetterError = 0, {}, false

local function buildReply(result)
  return {result or false, droppedCount, deadLetteredIds, deadLetterError}
end

local function getTimeMillis()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Pads an id so that ids sort as text. The server still reads it as the same id.
local function padId(id)
  return (id:gsub('%d+', function(digits) return ('0'):rep(20 - #digits) .. digits end))
end

local function toTable(namesAndValues)
  local named = {}
  for i = 1, #namesAndValues, 2 do
    named[namesAndValues[i]] = namesAndValues[i + 1]
  end
  return named
end

-- A script copies each entry that it reads into Lua's memory, so it reads only about this much.
local remainingCopyBytes = 4 * 1024 * 1024

-- Iterates over up to maxCount entries of `key` from `start` to `finish`, until remainingCopyBytes
-- is used up. Yields each entry's id, fields and size in bytes.
local function iterateEntries(key, start, finish, maxCount)
  return function()
    local entry = maxCount > 0 and remainingCopyBytes > 0
        and redis.call('XRANGE', key, start, finish, 'COUNT', 1)[1]
    if entry then
      local sizeBytes = 0
      for _, text in ipairs(entry[2]) do
        sizeBytes = sizeBytes + #text
      end
      start, maxCount = '(' .. entry[1], maxCount - 1
      remainingCopyBytes = remainingCopyBytes - sizeBytes
      return entry[1], entry[2], sizeBytes
    end
  end
end

-- Returns the entry's id, consumer, idle time and delivery count, if `consumer` owns it.
local function findPending(consumer, id)
  return redis.call('XPENDING', stream, group, id, id, 1, consumer)[1]
end

-- Returns the entry's fields. A pending entry that has been trimmed or deleted is dropped.
local function getFieldsOrDrop(id)
  local entry = redis.call('XRANGE', stream, id, id)[1]
  if not entry then
    droppedCount = droppedCount + redis.call('XACK', stream, group, id)
  end
  return entry and entry[2]
end

-- Redis 7 and later drop a trimmed entry when it is claimed. On 6.2 getFieldsOrDrop does that.
local function claimEntry(consumer, id, deliveries)
  local claimed =
      redis.call('XCLAIM', stream, group, consumer, 0, id, 'RETRYCOUNT', deliveries, 'JUSTID')[1]
  droppedCount = droppedCount + (claimed and 0 or 1)
  return claimed
end

-- Entries that are due at 0 come first, in the order of their ids. An entry with a
-- deadLetterReason is not delivered again: it only waits for the dead-letter stream to accept it.
local function scheduleRetry(id, deliveries, dueMillis, deadLetterReason)
  if claimEntry(RETRY_CONSUMER, id, deliveries) then
    redis.call('ZADD', retries, dueMillis,
        padId(id) .. (deadLetterReason and ' ' .. deadLetterReason or ''))
  end
end

-- Moves a pending entry to the dead-letter stream. If XADD fails, it is retried in 60 s.
local function moveToDeadLetters(id, fields, deliveries, reason)
  local replayed = fields[1] == 'keyway.group' and fields[3] == 'keyway.id'
  if replayed and fields[2] ~= group then -- Another group's replay, which could not be read.
    return redis.call('XACK', stream, group, id)
  end
  local originalId, payload = replayed and fields[4] or id, {}
  for i = replayed and 5 or 1, #fields do
    payload[#payload + 1] = fields[i]
  end
  if #payload > 7000 then -- Lua cannot pass many more arguments to one command.
    payload = {'keyway.fields', cjson.encode(payload)}
  end
  local added = redis.pcall('XADD', deadLetters, '*', 'keyway.id', originalId,
      'keyway.deliveries', deliveries, 'keyway.reason', reason, unpack(payload))
  if type(added) == 'table' then
    deadLetterError = added.err
    scheduleRetry(id, deliveries, getTimeMillis() + 60000, reason)
  else
    redis.call('XACK', stream, group, id)
    deadLetteredIds[#deadLetteredIds + 1] = originalId
  end
end
