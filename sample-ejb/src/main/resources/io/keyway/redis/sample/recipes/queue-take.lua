-- Leases the job that is most overdue, or else the one that has waited longest, or else nil.
local waiting, lent = KEYS[1], KEYS[2]
local millis = ARGV[1]

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local overdue = redis.call('ZRANGE', lent, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1]
local job = overdue or redis.call('LINDEX', waiting, 0)
if job then
  -- A script that fails is not undone, so the job is leased before it leaves the list.
  redis.call('ZADD', lent, now + millis, job)
  if not overdue then
    redis.call('LPOP', waiting)
  end
end
return job
