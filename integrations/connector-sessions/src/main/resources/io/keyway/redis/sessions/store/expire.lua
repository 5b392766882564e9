-- Ends a session now, and leaves its listeners to the next expiry scan.
if read_header() then
  redis.call('HSET', session, 'accessed', format_integer(now - 1000), 'timeout', '1')
  redis.call('PEXPIRE', session, format_integer(RETENTION_MILLIS))
  schedule_expiry(now)
end
