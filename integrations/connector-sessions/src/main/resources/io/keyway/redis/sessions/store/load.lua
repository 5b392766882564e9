-- ARGV: the id's digest or '', 1 to restart the timeout, and the two arguments of read_snapshot.
local header = read_header()
if not header or (ARGV[1] ~= '' and header.digest ~= ARGV[1]) or is_expired(header) then
  return false
end
if ARGV[2] == '1' then
  touch_session(header.timeout)
end
return read_snapshot(header, ARGV[3], ARGV[4])
