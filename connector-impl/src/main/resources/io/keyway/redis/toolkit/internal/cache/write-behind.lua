-- The pending writes of one cache. Each has its latest value in `values`, and is either in `queue`
-- or in `retries`. The one stream entry that may write the queue's head has its id in `batch`, and
-- each retried key has a stream entry of its own. So a key has two writers at a time only after a
-- stalled node's entry was redelivered. Either write may then be the last, so the key is requeued.
-- `writers` has the token of each key's running write, and `written` the values to requeue.
local stream, values, queue, batch, retries, writers, written = unpack(KEYS)
local MAX_BATCH_BYTES, WRITTEN_TTL_MILLIS = 1048576, 3600000

local function addMessage(payload)
  return redis.call('XADD', stream, '*', 'payload', payload)
end

-- False also after an operator has deleted the stream or the entry.
local function isInStream(id)
  return id and #redis.call('XRANGE', stream, id, id) > 0
end

local function ensureBatchMessage()
  if not isInStream(redis.call('GET', batch)) and redis.call('LLEN', queue) > 0 then
    redis.call('SET', batch, addMessage('batch'))
  end
end

local function isOwner(id, retriedKey)
  if retriedKey == '' then
    return redis.call('GET', batch) == id
  end
  return redis.call('HGET', retries, retriedKey) == id
end

local operations = {}

-- Returns 0 if the backlog is full.
function operations.check(key, maxBacklog)
  local hasRoom = redis.call('HLEN', values) < tonumber(maxBacklog)
  return (hasRoom or redis.call('HEXISTS', values, key) == 1) and 1 or 0
end

function operations.add(key, maxBacklog, value)
  if operations.check(key, maxBacklog) == 0 then
    return 0
  end
  local isNew = redis.call('HSET', values, key, value) == 1
  local retryId = redis.call('HGET', retries, key)
  if isNew or (retryId and not isInStream(retryId)) then
    redis.call('HDEL', retries, key)
    redis.call('RPUSH', queue, key)
  end
  ensureBatchMessage()
  return 1
end

-- Returns the key, value and value digest of each write that the stream entry `id` must make.
function operations.read(id, retriedKey, token, batchSize)
  local writes, bytes = {}, 0
  if not isOwner(id, retriedKey) then
    return writes
  end
  local keys = retriedKey ~= '' and {retriedKey} or redis.call('LRANGE', queue, 0, batchSize - 1)
  for _, key in ipairs(keys) do
    local value = redis.call('HGET', values, key)
    -- HDEL goes first: a full server refuses only a script's first write.
    if redis.call('HDEL', writers, key) == 1 and value then
      redis.call('HSET', written, key, value)
      redis.call('PEXPIRE', written, WRITTEN_TTL_MILLIS)
    end
    redis.call('HSET', writers, key, token)
    writes[#writes + 1] = {key, value, value and redis.sha1hex(value) or ''}
    bytes = bytes + (value and #value or 0)
    if bytes >= MAX_BATCH_BYTES then
      break
    end
  end
  return writes
end

-- Returns false if another write of the key overlapped with that of `token`.
local function endWrite(key, token)
  local runningToken = redis.call('HGET', writers, key)
  redis.call('HDEL', writers, key)
  if runningToken and runningToken ~= token then
    redis.call('HSET', writers, key, 'outdated')
  end
  return runningToken == token
end

local function requeueIfWritten(key)
  local value = redis.call('HGET', written, key)
  if value and redis.call('HSETNX', values, key, value) == 1 then
    redis.call('RPUSH', queue, key)
  end
end

local function applyResult(key, digest, isOnlyWriter)
  local value = redis.call('HGET', values, key)
  if value and digest == 'failed' then
    redis.call('HSET', retries, key, addMessage(key))
  elseif value and isOnlyWriter and redis.sha1hex(value) == digest then
    redis.call('HDEL', values, key)
    if redis.call('HEXISTS', written, key) == 1 then
      redis.call('HSET', written, key, value)
    end
  elseif value then
    redis.call('RPUSH', queue, key)
  end
end

-- Takes each key that `read` returned and its digest, or 'failed' if its write must be retried.
-- It may run late or twice.
function operations.complete(id, retriedKey, token, ...)
  local results = {...}
  -- A retried key that failed again keeps its stream entry, which is redelivered with a backoff.
  local endsMessage = isOwner(id, retriedKey) and not (retriedKey ~= '' and results[2] == 'failed')
  if endsMessage and retriedKey == '' then
    redis.call('DEL', batch)
  elseif endsMessage then
    redis.call('HDEL', retries, retriedKey)
  end
  for i = 1, #results, 2 do
    local key = results[i]
    local isOnlyWriter = endWrite(key, token)
    if endsMessage then
      if retriedKey == '' then
        redis.call('LREM', queue, 1, key)
      end
      applyResult(key, results[i + 1], isOnlyWriter)
    elseif not isOnlyWriter then
      requeueIfWritten(key)
    end
  end
  ensureBatchMessage()
  return 1
end

return operations[ARGV[1]](unpack(ARGV, 2))
