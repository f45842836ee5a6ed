"""Network simplex for the flow between neighbouring cells of a grid."""

import numpy as np

from .._jit import kernel
from .._types import Array, Floats

BITS = 56
WORK = 20_000_000


def mean_costs(a: Floats, b: Floats, rows: Array, columns: Array) -> Floats:
    """Mean cityblock EMD over the K matched masses of each ``a[rows[i]], b[columns[i]]``."""
    grid = a.shape[2:]
    cells = np.arange(np.prod(grid)).reshape(grid)
    tails = np.concatenate([np.delete(cells, -1, k).ravel() for k in range(len(grid))])
    heads = np.concatenate([np.delete(cells, 0, k).ravel() for k in range(len(grid))])
    parent = np.maximum(np.arange(cells.size) - 1, 0)
    for k in range(1, len(grid)):
        stride = grid[0] ** k
        parent[stride::stride] = np.arange(0, cells.size - stride, stride)
    qa, qb = (np.rint(x.reshape(*x.shape[:2], -1) * 2.0**BITS).astype(np.int64) for x in (a, b))
    out = np.zeros(len(rows))
    state = np.zeros(2, np.int64)
    tree = np.zeros((7, cells.size), np.int64)
    while state[0] < len(rows) * a.shape[1]:
        _run(qa, qb, rows, columns, tails, heads, parent, tree, state, out)
    return out / (2.0**BITS * grid[0] * a.shape[1])


@kernel
def _run(a, b, rows, columns, tails, heads, first, tree, state, out):  # type: ignore[no-untyped-def]
    parent, flow, level = tree[0], tree[1], tree[2]
    order, place, size, moved = tree[3], tree[4], tree[5], tree[6]
    n, arcs, matched = len(first), len(tails), a.shape[1]
    work = 0
    while state[0] < len(rows) * matched:
        pair, k = divmod(state[0], matched)
        if state[1] == 0:
            for v in range(n):
                parent[v], order[v], place[v], size[v] = first[v], v, v, 1
                flow[v] = a[rows[pair], k, v] - b[columns[pair], k, v]
            for v in range(n - 1, 0, -1):
                flow[parent[v]] += flow[v]
                size[parent[v]] += size[v]
            level[0] = 0
            for v in range(1, n):
                level[v] = level[parent[v]] + (1 if flow[v] >= 0 else -1)
            at = 0
            for v in range(n):
                moved[v] = 1
            for v in range(1, n):
                place[v] = place[parent[v]] + moved[parent[v]]
                moved[parent[v]] += size[v]
                order[place[v]] = v
            state[1] = 1
        at = 0
        while True:
            if work > WORK:
                return
            best, u, v = 1, 0, 0
            for seen in range(arcs):
                gap = level[tails[at]] - level[heads[at]]
                if gap > best:
                    best, u, v = gap, tails[at], heads[at]
                elif -gap > best:
                    best, u, v = -gap, heads[at], tails[at]
                at = at + 1 if at + 1 < arcs else 0
                work += 1
                if best > 1 and seen % 32 == 31:
                    break
            if best == 1:
                break
            # Flow enters u -> v, climbs from v to the apex and descends to u.
            x, y, down, up, cut_u, cut_v = u, v, 1 << 62, 1 << 62, 0, 0
            while x != y:
                if size[x] < size[y]:
                    if 0 <= flow[x] < down:
                        down, cut_u = flow[x], x
                    x = parent[x]
                else:
                    if 0 < -flow[y] <= up:
                        up, cut_v = -flow[y], y
                    y = parent[y]
            apex, step = x, min(down, up)
            x, y = u, v
            while x != apex:
                flow[x] -= step
                x = parent[x]
            while y != apex:
                flow[y] += step
                y = parent[y]
            cut, shift = cut_u, 1 - best
            if up <= down:
                cut, shift, u, v, step = cut_v, best - 1, v, u, -step
            count, start = size[cut], place[cut]
            x = parent[cut]
            while x != apex:
                size[x] -= count
                x = parent[x]
            x = v
            while x != apex:
                size[x] += count
                x = parent[x]
            x, above, done, hole = u, v, 0, place[u]
            while True:
                for i in range(place[x], hole):
                    moved[done + i - place[x]] = order[i]
                for i in range(hole + done, place[x] + size[x]):
                    moved[i - place[x]] = order[i]
                hole, following, carried = place[x], parent[x], -flow[x]
                done, size[x] = size[x], count - done
                parent[x], flow[x] = above, step
                if x == cut:
                    break
                x, above, step = following, x, carried
            target = place[v] + 1
            if target <= start:
                for i in range(start - 1, target - 1, -1):
                    order[i + count] = order[i]
                    place[order[i]] = i + count
            else:
                target -= count
                for i in range(start, target):
                    order[i] = order[i + count]
                    place[order[i]] = i
            for i in range(count):
                order[target + i] = moved[i]
                place[moved[i]] = target + i
                level[moved[i]] += shift
            work += count + abs(target - start)
        high, low = 0, 0
        for v in range(1, n):
            high += abs(flow[v]) >> 30
            low += abs(flow[v]) & (2**30 - 1)
        out[pair] += (high + (low >> 30)) * 2.0**30 + (low & (2**30 - 1))
        state[0] += 1
        state[1] = 0
        work += n
