-- Takes permits if no window of this length would then hold more than the limit.
-- KEYS[1]  a list with the microsecond of each permit taken, oldest first
-- ARGV     the limit, the window in microseconds, the permits requested
-- Returns  {permits left, microseconds until the requested ones are free or 0 if they were taken}
local limit, window, requested = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])

local function getRemainingMicros(index)
  return redis.call('LINDEX', KEYS[1], index) + window - now
end

-- Counts the expired permits. They are usually few, but can be all, so it uses an exponential
-- search and then a binary search.
local taken = redis.call('LLEN', KEYS[1])
local expired, upperBound = 0, 0
while upperBound < taken and getRemainingMicros(upperBound) <= 0 do
  expired, upperBound = upperBound + 1, math.min(taken, math.max(1, 2 * upperBound))
end
while expired < upperBound do
  local middle = math.floor((expired + upperBound) / 2)
  if getRemainingMicros(middle) <= 0 then
    expired = middle + 1
  else
    upperBound = middle
  end
end
if expired > 0 then
  redis.call('LTRIM', KEYS[1], expired, '-1')
  taken = taken - expired
end

local excess = taken + requested - limit
if excess > 0 then
  extendTtl(getRemainingMicros(-1))
  return {math.max(0, limit - taken), math.max(1, getRemainingMicros(excess - 1))}
end

-- In batches, since unpack() has a limit.
local timestamp = string.format('%d', now)
local batch = {}
for i = 1, requested do
  batch[#batch + 1] = timestamp
  if #batch == 1000 or i == requested then
    redis.call('RPUSH', KEYS[1], unpack(batch))
    batch = {}
  end
end
redis.call('PEXPIREAT', KEYS[1], string.format('%d', math.ceil((now + window) / 1000)))
return {limit - taken - requested, 0}
