-- Asks for a random file as a random sandbox. The arguments are two files: paths and tokens, one on a line.
dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "report.lua")

local paths, tokens = {}, {}

function init(arguments)
  math.randomseed(os.time())
  for path in io.lines(arguments[1]) do paths[#paths + 1] = path end
  for token in io.lines(arguments[2]) do tokens[#tokens + 1] = token end
end

function request()
  return "GET " .. paths[math.random(#paths)] .. " HTTP/1.1\r\nHost: " .. wrk.headers["Host"] ..
    "\r\nAuthorization: Bearer " .. tokens[math.random(#tokens)] .. "\r\n\r\n"
end
