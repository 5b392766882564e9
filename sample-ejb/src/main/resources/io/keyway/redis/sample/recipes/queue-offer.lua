-- Adds a job unless the queue is full, counting those that are leased. Returns 1 if it did.
local waiting, lent = KEYS[1], KEYS[2]
local job, capacity = ARGV[1], tonumber(ARGV[2])

if redis.call('LLEN', waiting) + redis.call('ZCARD', lent) >= capacity then
  return 0
end
redis.call('RPUSH', waiting, job)
return 1
