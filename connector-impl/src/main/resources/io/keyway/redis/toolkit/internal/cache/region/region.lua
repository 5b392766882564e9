-- All writes to a region. KEYS: the generation, the guard, and the entries.
-- ARGV: the operation, the TTL of the first two keys, and the operation's arguments.
-- The guard has a field for each stripe of keys, and '*' for the region. A field holds the time of
-- the last invalidation, followed by ' OWNER:DEADLINE' for each lock. Since all are in one key,
-- Redis cannot evict one of them unnoticed.
local generationKey, guardKey = KEYS[1], KEYS[2]
local operation, metadataTtl = ARGV[1], tonumber(ARGV[2])

local generation = redis.call('GET', generationKey)

-- Records an invalidation, releases the lock of owner, and locks again if deadline is given.
local function updateGuard(stripe, owner, deadline)
  local previous = redis.call('HGET', guardKey, stripe) or '0'
  local field = formatTime(math.max(now, tonumber(string.match(previous, '^%d+'))))
  for lockOwner, lockDeadline in string.gmatch(previous, ' ([^ :]+):(%d+)') do
    if lockOwner ~= owner and tonumber(lockDeadline) > now then
      field = field .. ' ' .. lockOwner .. ':' .. lockDeadline
    end
  end
  if deadline then
    field = field .. ' ' .. owner .. ':' .. formatTime(deadline)
  end
  redis.call('HSET', guardKey, stripe, field)
  if stripe == '*' then
    generation = nextVersion(generation)
    redis.call('SET', generationKey, generation, 'PX', metadataTtl)
  end
end

-- Returns the later of the last invalidation and the locks' deadlines.
local function getGuardTime(stripe)
  local latest = 0
  for micros in string.gmatch(':' .. (redis.call('HGET', guardKey, stripe) or '0'), ':(%d+)') do
    latest = math.max(latest, tonumber(micros))
  end
  return latest
end

-- Lost metadata counts as an invalidation of the whole region.
if not generation or redis.call('HEXISTS', guardKey, '*') == 0 then
  updateGuard('*', '')
end
for _, key in ipairs({generationKey, guardKey}) do
  if redis.call('PTTL', key) < metadataTtl / 2 then
    redis.call('PEXPIRE', key, metadataTtl)
  end
end

local storedCount = 0
if operation == 'fill' then
  -- The entries' TTL, and for each entry its stripe, its snapshot's start and its value.
  local regionTime = getGuardTime('*')
  for index = 3, #KEYS do
    local offset = 3 * index - 5
    if tonumber(ARGV[offset + 1]) > math.max(regionTime, getGuardTime(ARGV[offset])) then
      redis.call('SET', KEYS[index], generation .. ARGV[offset + 2], 'PX', ARGV[3])
      storedCount = storedCount + 1
    end
  end
elseif operation == 'invalidate' then
  -- The lock's owner, its duration or 0 to unlock, and the stripes.
  local lockMicros = tonumber(ARGV[4])
  for index = 5, #ARGV do
    updateGuard(ARGV[index], ARGV[3], lockMicros > 0 and now + lockMicros or nil)
  end
  for index = 3, #KEYS do
    redis.call('DEL', KEYS[index])
  end
else
  -- 'probe' writes, so that it fails on a server that would reject an invalidation.
  redis.call('HSET', guardKey, 'probed', formatTime(now))
end
return {now, storedCount}
