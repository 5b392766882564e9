-- Restarts the timeout of a session that a long request is using.
local header = read_header()
if header and not is_expired(header) then
  touch_session(header.timeout)
end
