-- Stores a run's result, unless a later run has started. See job-claim.lua for KEYS[1].
-- ARGV  the run, the result
if redis.call('HGET', KEYS[1], 'run') == ARGV[1] then
  local time = redis.call('TIME')
  local now = string.format('%d', time[1] * 1000 + math.floor(time[2] / 1000))
  redis.call('HSET', KEYS[1], 'end', now, 'result', ARGV[2])
end
return 0
