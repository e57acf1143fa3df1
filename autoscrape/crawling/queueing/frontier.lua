-- One atomic step of the shared frontier. Leases follow the server's clock, since workers' differ.
local prefix, known_version, step = KEYS[1], tonumber(ARGV[1]), ARGV[2]
local seen, requests, homes, scores = prefix .. 'seen', prefix .. 'requests', prefix .. 'homes', prefix .. 'scores'
local sites, leases, counts = prefix .. 'sites', prefix .. 'leases', prefix .. 'counts:'
local call = redis.call
local band = 1e10  -- of scores, for each priority
local now = tonumber(call('TIME')[1])

-- Each step raises the version. One lower than a worker has seen means that writes were lost.
if tonumber(call('HGET', seen, '') or 0) < known_version then
    return redis.error_reply('autoscrape lost')
end
local version = call('HINCRBY', seen, '', 1)

local function enqueue(ticket)
    local site = call('HGET', homes, ticket)
    if call('ZREM', leases, ticket) + call('HEXISTS', requests, ticket) > 0 and site then
        call('ZADD', sites .. ':' .. site, call('HGET', scores, ticket), ticket)
        call('SADD', sites, site)
    end
end

local steps = {release = enqueue}

function steps.push(key, site, priority, request, ticket)
    if key ~= '' and call('HSETNX', seen, key, key) == 0 then return 0 end
    call('HSET', requests, ticket, request)
    call('HSET', homes, ticket, site)
    call('HSET', scores, ticket, call('INCR', prefix .. 'tickets') - priority * band)
    enqueue(ticket)
    return 1
end

function steps.sites()
    for _, ticket in ipairs(call('ZRANGEBYSCORE', leases, 0, now)) do enqueue(ticket) end
    return call('SMEMBERS', sites)
end

local function is_under_way(site)
    for _, ticket in ipairs(call('ZRANGE', leases, 0, -1)) do
        if call('HGET', homes, ticket) == site then return true end
    end
    return false
end

function steps.take(site, lease, lone_priority)
    local queue = sites .. ':' .. site
    local ticket, score = unpack(call('ZRANGE', queue, 0, 0, 'WITHSCORES'))
    if not ticket then
        call('SREM', sites, site)
        return nil
    end
    local priority = -math.floor(score / band)
    if priority == tonumber(lone_priority) and is_under_way(site) then return nil end
    call('ZREM', queue, ticket)
    call('ZADD', leases, now + lease, ticket)
    return {ticket, call('HGET', requests, ticket) or ''}
end

function steps.renew(lease, ...)
    for _, ticket in ipairs({...}) do call('ZADD', leases, 'XX', now + lease, ticket) end
end

function steps.done(ticket)
    local site = call('HGET', homes, ticket)
    if site then call('ZREM', sites .. ':' .. site, ticket) end
    call('ZREM', leases, ticket)
    for _, hash in ipairs({requests, homes, scores}) do call('HDEL', hash, ticket) end
end

function steps.drop(site)
    local tickets = call('ZRANGE', sites .. ':' .. site, 0, -1)
    for _, ticket in ipairs(tickets) do steps.done(ticket) end
    return #tickets
end

function steps.waiting(site) return call('ZCARD', sites .. ':' .. site) end
function steps.is_finished() return 1 - call('EXISTS', requests) end
function steps.knows(key) return call('HEXISTS', seen, key) end
function steps.forget(key) call('HDEL', seen, key) end
function steps.count(site, name, amount) return call('HINCRBY', counts .. site, name, amount) end
function steps.counts(site) return call('HGETALL', counts .. site) end
function steps.keep(worker, entry) call('RPUSH', prefix .. 'items:' .. worker, entry) end

function steps.first(key, value)
    call('HSETNX', seen, key, value)
    return call('HGET', seen, key)
end

-- The items of a page that was never acknowledged are blanked, since it is fetched again.
function steps.kept(worker, start, stop)
    local list, items = prefix .. 'items:' .. worker, {}
    local entries = call('LRANGE', list, start, stop)
    for index, entry in ipairs(entries) do
        local ticket, item = string.match(entry, '^(%d+) (.*)$')
        if ticket and call('HEXISTS', requests, ticket) == 1 then
            call('LSET', list, start + index - 1, '')
        elseif ticket then
            table.insert(items, item)
        end
    end
    return #entries > 0 and items or nil
end

return {version, steps[step](unpack(ARGV, 3))}
