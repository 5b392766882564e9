-- Decides whether a tick is due, and claims it.
-- KEYS[1]  a hash without a TTL: the last run, and each timer's last claim in "timer:<id>" as
--          "<expiry> <its next scheduled time by this clock> <its time> <scheduler> <run> <ticks>".
--          The ticks are the highest claimed ones, ascending, each as its next scheduled time.
-- ARGV     the tick's kind, the timer's id, the scheduler, the run, and by the caller's clock the
--          present, the next scheduled time, and this tick's scheduled time or 0 if unknown.
--          Unless the call only checks: the node's name, and the earliest that the tick can have
--          been scheduled by this clock. Times are in milliseconds.
-- Returns  the present time if the tick is due, or else 0
local kind, field, scheduler, run, node = ARGV[1], 'timer:' .. ARGV[2], ARGV[3], ARGV[4], ARGV[8]
local callerNow, callerNext, callerScheduled = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local DAY, CLOCK_FAULT_TIMEOUT, MAX_TICKS = 86400000, 600000, 64
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local offset = now - callerNow

local expiry, due, claimed, lastScheduler, lastRun, tickList = string.match(
    redis.call('HGET', KEYS[1], field) or '', '^(%d+) (%d+) (%d+) (%S+) (%S+) (.*)$')
local hasClaim = expiry and tonumber(expiry) >= now
local ticks = {}
for tick in string.gmatch(hasClaim and tickList or '', '%d+') do
  ticks[#ticks + 1] = tonumber(tick)
end

-- Ticks may be claimed out of order: a node that starts with a fast clock leaves a gap, which a
-- slower one fills. A tick that precedes a full list counts as claimed.
local function isCalendarTickDue()
  for _, tick in ipairs(ticks) do
    if tick == callerNext then
      return false
    end
  end
  if #ticks < MAX_TICKS or callerNext > ticks[1] then
    return true
  end
  -- A node whose clock was far ahead must not stop the schedule until the others catch up.
  if callerNext > callerNow and now > due + CLOCK_FAULT_TIMEOUT then
    ticks = {}
    return true
  end
  return false
end

-- Interval timers have a different phase on each node. The node of the last run keeps the job, and
-- another takes over with a tick that is scheduled after one that this node has missed.
local function isIntervalTickDue()
  if lastScheduler == scheduler then
    return callerNext ~= ticks[1]
  elseif callerScheduled == 0 then
    -- The caller's first tick may be late, so its time is also estimated from the last interval.
    local scheduled = tonumber(ARGV[9] or now)
    local estimate = scheduled + callerNext - callerNow - (due - claimed)
    return math.min(scheduled, estimate) >= tonumber(due)
  end
  -- The caller's interval is shorter if it was redeployed with another.
  return tonumber(ARGV[9] or callerScheduled + offset)
      >= math.min(due, claimed + callerNext - callerScheduled)
end

if lastRun == run then
  return now
elseif hasClaim and not (kind == 'CALENDAR' and isCalendarTickDue()
    or kind == 'INTERVAL' and isIntervalTickDue()) then
  return 0
elseif not node then
  return now
end

ticks = kind == 'CALENDAR' and ticks or {}
ticks[#ticks + 1] = callerNext
table.sort(ticks)
for i, tick in ipairs(ticks) do
  ticks[i] = string.format('%d', tick)
end
due = kind == 'FINAL' and now or callerNext + offset
expiry = math.max(now, due) + (kind == 'FINAL' and DAY or 30 * DAY)
redis.call('HSET', KEYS[1],
    field, string.format('%d %d %d %s %s ', expiry, due, now, scheduler, run)
        .. table.concat(ticks, ' ', math.max(1, #ticks - MAX_TICKS + 1)),
    'run', run, 'node', node, 'start', string.format('%d', now), 'end', '', 'result', 'RUNNING')

-- Each claim adds at most one field, so sampling several keeps the expired ones a minority.
local sample = redis.call('HRANDFIELD', KEYS[1], '8', 'WITHVALUES')
for i = 1, #sample, 2 do
  if string.find(sample[i], '^timer:') and tonumber(string.match(sample[i + 1], '^%d+')) < now then
    redis.call('HDEL', KEYS[1], sample[i])
  end
end
return now
