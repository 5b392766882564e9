-- Lets other callers load at once, and keeps the token for a fill that waits for its transaction.
local token, claimExpiry = unpack(redis.call('HMGET', KEYS[1], 'token', 'due'))
if token == ARGV[1] and claimExpiry == ARGV[2] then
  redis.call('HDEL', KEYS[1], 'due')
end
return 0
