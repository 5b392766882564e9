-- Tells the listeners to stop tracking the expiry of cleared entries.
if hasListeners(KEYS[1]) then
  redis.pcall('PUBLISH', channel, 'CLEARED')
end
return 0
