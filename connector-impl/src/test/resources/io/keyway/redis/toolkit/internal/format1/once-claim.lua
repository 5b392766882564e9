-- Claims an id if nobody has.
-- KEYS[1]  "pending <owner>", or "done <result>"
-- ARGV     the claim to store, the retention time in milliseconds
-- Returns  nil if the caller is the first, or else what is stored
if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then
  return false
end
return redis.call('GET', KEYS[1])
