-- Takes permits from a bucket that refills evenly.
-- KEYS[1]  "<permits missing> <microsecond of that count>". A full bucket has no key.
-- ARGV     the capacity, the microseconds that an empty bucket takes to fill, the permits requested
-- Returns  {permits left, microseconds until the requested ones are free or 0 if they were taken}
local capacity, period, requested = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])

local missing = 0
local state = redis.call('GET', KEYS[1])
if state then
  local storedMissing, storedMicros = string.match(state, '^(%S+) (%d+)$')
  -- The clock may have been set back, or the capacity lowered.
  local refilled = math.max(0, now - storedMicros) * capacity / period
  missing = math.max(0, math.min(capacity, tonumber(storedMissing)) - refilled)
end

local excess = missing + requested - capacity
if excess > 0 then
  extendTtl(missing * period / capacity)
  return {math.floor(capacity - missing), math.ceil(excess * period / capacity)}
end

missing = missing + requested
local fullAtMillis = math.ceil((now + missing * period / capacity) / 1000)
redis.call('SET', KEYS[1], string.format('%.17g %d', missing, now),
    'PXAT', string.format('%d', fullAtMillis))
return {math.floor(capacity - missing), 0}
