-- Releases a claim, so that the next caller loads immediately. Does nothing if it was replaced.
local token, claimExpiry = unpack(redis.call('HMGET', KEYS[1], 'token', 'due'))
if token == ARGV[1] and claimExpiry == ARGV[2] then
  redis.call('HDEL', KEYS[1], 'token', 'due')
end
return 0
