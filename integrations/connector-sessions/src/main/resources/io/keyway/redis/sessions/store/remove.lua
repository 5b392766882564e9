-- ARGV: the session's creation time, or '' to remove it only if it has expired, and the two
-- arguments of read_snapshot. Only one caller gets the snapshot; the others get nil.
local header = read_header()
if header and ARGV[1] == '' and not is_expired(header) then
  if header.timeout > 0 then
    schedule_expiry(header.accessed + header.timeout * 1000)
  else
    redis.call('ZREM', index, session)
  end
  return false
elseif header and ARGV[1] ~= '' and header.created ~= ARGV[1] then
  return false
end
redis.call('ZREM', index, session)
if not header then
  return false
end
local snapshot = read_snapshot(header, ARGV[2], ARGV[3])
redis.call('DEL', session)
return snapshot
