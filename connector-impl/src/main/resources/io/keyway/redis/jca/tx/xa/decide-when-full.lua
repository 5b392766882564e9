-- Replaces an XA branch's record with its decided record on a server that is above maxmemory. Once
-- a script has written, the server no longer rejects its commands, so the record is deleted first.
-- ARGV: the record's expected header, and the decided record.
-- Returns nil if the record has changed.
if redis.call('GETRANGE', KEYS[1], 0, #ARGV[1] - 1) ~= ARGV[1] then
  return false
end
redis.call('DEL', KEYS[1])
return redis.call('SET', KEYS[1], ARGV[2])
