"""The scenario `car-bridge` in JAX, in single precision as ours is, and a CMA-ES run on it in evosax.

Arrays have the population as their last axis, which XLA turns into faster code than `vmap`'s first axis.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from evosax.algorithms import CMA_ES
from jax import Array, lax

CARS = 10
INPUTS, HIDDEN, OUTPUTS = 17, 6, 2
WEIGHTS = HIDDEN * (INPUTS + 1) + OUTPUTS * (HIDDEN + 1)
DT = 1 / 30
DECISIONS, STEPS_PER_DECISION = 60, 5
MAX_SPEED, MAX_TURN_RATE = 10.0, 1.0
RAY_RANGE, SENSE_SCALE = 100.0, 50.0
#: Half the arena's side, half the bridge's width, and the river's banks. The far bank is the finish line.
ARENA, BRIDGE, NEAR_BANK, FAR_BANK = 50.0, 10.0, 0.0, -25.0
LINE = np.array([-BRIDGE, FAR_BANK, BRIDGE, FAR_BANK], np.float32)
#: Bodies of radius 1 touch from this share of their distance, so that rounding alone is no contact.
TOUCH = 1 - 1e-5
RAY_ANGLES = np.arange(8) * np.pi / 4
RAY_COS, RAY_SIN = (part(RAY_ANGLES).astype(np.float32)[:, None, None] for part in (np.cos, np.sin))
INDEX = np.arange(CARS)[:, None]
PAIRS = CARS * CARS


class Cars(NamedTuple):
    """Each field is by car and genome."""

    x: Array
    y: Array
    #: The heading, as a unit vector.
    dx: Array
    dy: Array
    speed: Array
    present: Array
    touched: Array


def start(genomes: int) -> Cars:
    """The scenario's own places: SplitMix64 from state 120, drawn again when within 2.5 of an earlier car."""
    state = 120

    def between(low: float, high: float) -> float:
        nonlocal state
        state = bits = (state + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = (bits ^ bits >> shift) * factor % 2**64
        return low + ((bits ^ bits >> 31) >> 11) / 2**53 * (high - low)

    places: list[complex] = []
    while len(places) < CARS:
        place = complex(between(-20, 25), between(25, 40))
        if all(abs(place - other) >= 2.5 for other in places):
            places.append(place)
    zero, column = jnp.zeros((CARS, genomes)), np.array(places)[:, None]
    return Cars(zero + column.real, zero + column.imag, zero, zero - 1, zero, zero == 0, zero != 0)


def rays(cars: Cars) -> Array:
    """The distances, by ray, car and genome."""
    dx, dy = cars.dx * RAY_COS - cars.dy * RAY_SIN, cars.dy * RAY_COS + cars.dx * RAY_SIN
    per_x, per_y = 1 / dx, 1 / dy

    def slab(low: float, high: float, at: Array, per_unit: Array) -> tuple[Array, Array]:
        first, second = (low - at) * per_unit, (high - at) * per_unit
        return jnp.minimum(first, second), jnp.maximum(first, second)

    nearest = jnp.minimum(slab(-ARENA, ARENA, cars.x, per_x)[1], slab(-ARENA, ARENA, cars.y, per_y)[1])
    enter_y, leave_y = slab(FAR_BANK, NEAR_BANK, cars.y, per_y)
    for low, high in ((-ARENA, -BRIDGE), (BRIDGE, ARENA)):
        enter_x, leave_x = slab(low, high, cars.x, per_x)
        enter, leave = jnp.maximum(jnp.maximum(enter_x, enter_y), 0), jnp.minimum(leave_x, leave_y)
        nearest = jnp.where(enter <= leave, jnp.minimum(nearest, enter), nearest)

    def meet(other: Array, nearest: Array) -> Array:
        to_x, to_y = cars.x[other] - cars.x, cars.y[other] - cars.y
        along, across = to_x * dx + to_y * dy, to_x * dy - to_y * dx
        half_chord = jnp.sqrt(1 - across * across)
        hit = (along + half_chord > 0) & cars.present[other] & (INDEX != other)
        return jnp.where(hit, jnp.minimum(nearest, jnp.maximum(along - half_chord, 0)), nearest)

    # Unrolled, this loop is fused into one kernel that takes longer.
    nearest = lax.fori_loop(0, CARS, meet, nearest)
    return jnp.minimum(nearest, RAY_RANGE)


def decide(genomes: Array, cars: Cars, turn_rate: Array) -> Array:
    """The networks' outputs, by output, car and genome."""
    far = jnp.concatenate([rays(cars), cars.x[None], cars.y[None]]) / SENSE_SCALE
    line = (jnp.full_like(turn_rate, end / SENSE_SCALE) for end in LINE)
    values = jnp.concatenate([far, jnp.stack([cars.speed * cars.dx, cars.speed * cars.dy, *line, turn_rate])])
    hidden, outputs = jnp.split(genomes, [HIDDEN * (INPUTS + 1)])
    for layer in (hidden.reshape(HIDDEN, INPUTS + 1, -1), outputs.reshape(OUTPUTS, HIDDEN + 1, -1)):
        values = jax.nn.sigmoid(jnp.einsum("nlg,lcg->ncg", layer[:, :-1], values) + layer[:, -1:])
    return values


def push(cars: Cars, hit: Array, normal_x: Array | float, normal_y: Array | float, depth: Array) -> Cars:
    against = jnp.clip(cars.dx * normal_x + cars.dy * normal_y, -1, 0)
    return cars._replace(
        x=jnp.where(hit, cars.x + normal_x * depth, cars.x),
        y=jnp.where(hit, cars.y + normal_y * depth, cars.y),
        speed=jnp.where(hit, cars.speed * (1 - against * against), cars.speed),
        touched=cars.touched | hit,
    )


def next_contact(cars: Cars, after: Array | int) -> Array:
    """For each genome, the number of the first overlapping pair after this one, or PAIRS."""
    number = np.where(INDEX[:, None] < INDEX, INDEX[:, None] * CARS + INDEX, -1)
    square = (cars.x[:, None] - cars.x) ** 2 + (cars.y[:, None] - cars.y) ** 2
    overlap = (square < (2 * TOUCH) ** 2) & cars.present[:, None] & cars.present
    return jnp.where(overlap & (number > after), number, PAIRS).min((0, 1))


def separate(cars: Cars) -> Cars:
    """One pass over the pairs in order, each seeing the pushes before it. It visits only those that overlap."""

    def part(carry: tuple[Cars, Array]) -> tuple[Cars, Array]:
        cars, pair = carry
        sign = (pair < PAIRS) * ((INDEX == pair // CARS) * 1.0 - (INDEX == pair % CARS))
        x, y = (sign * cars.x).sum(0), (sign * cars.y).sum(0)
        distance = jnp.sqrt(x * x + y * y)
        cars = push(cars, sign != 0, sign * (x / distance), sign * (y / distance), 1 - distance / 2)
        return cars, next_contact(cars, pair)

    parted: Cars = lax.while_loop(lambda carry: carry[1].min() < PAIRS, part, (cars, next_contact(cars, 0)))[0]
    return parted


def keep_out(cars: Cars) -> Cars:
    """The scene is symmetric in x, so a car can touch only the half of the river and the wall on its side."""
    side = jnp.sign(cars.x)
    x, y = side * jnp.minimum(jnp.abs(cars.x) - BRIDGE, 0), cars.y - jnp.clip(cars.y, FAR_BANK, NEAR_BANK)
    distance = jnp.maximum(jnp.sqrt(x * x + y * y), 1e-9)
    cars = push(cars, cars.present & (distance < TOUCH), x / distance, y / distance, 1 - distance)
    gap_x, gap_y = ARENA - jnp.abs(cars.x), ARENA - cars.y
    cars = push(cars, cars.present & (gap_x < TOUCH), -side, 0.0, 1 - gap_x)
    return push(cars, cars.present & (gap_y < TOUCH), 0.0, -1.0, 1 - gap_y)


def play(population: Array) -> Array:
    """The fitness of each row of weights."""
    genomes, first = population.T, start(len(population))

    def interval(carry: tuple[Cars, Array, Array], _: None) -> tuple[tuple[Cars, Array, Array], None]:
        cars, turn_rate, penalty = carry
        penalty += jnp.abs(turn_rate) * cars.present
        turn, throttle = decide(genomes, cars, turn_rate) - 0.5
        turn_rate = jnp.clip(turn_rate + 2 * turn, -MAX_TURN_RATE, MAX_TURN_RATE)
        cars = cars._replace(speed=jnp.clip(cars.speed + 10 * throttle, 0, MAX_SPEED), touched=first.touched)
        cos, sin = jnp.cos(turn_rate * DT), jnp.sin(turn_rate * DT)

        def step(cars: Cars, _: None) -> tuple[Cars, None]:
            dx, dy, way = cars.dx * cos - cars.dy * sin, cars.dy * cos + cars.dx * sin, cars.speed * DT
            cars = keep_out(separate(cars._replace(x=cars.x + dx * way, y=cars.y + dy * way, dx=dx, dy=dy)))
            return cars._replace(present=cars.present & (cars.y >= FAR_BANK)), None

        cars, _ = lax.scan(step, cars, length=STEPS_PER_DECISION)
        return (cars, turn_rate, penalty + 2 * cars.touched), None

    (cars, _, penalty), _ = lax.scan(interval, (first, first.speed, first.speed), length=DECISIONS)
    return (penalty + jnp.where(cars.present, 2 * jnp.hypot(cars.x, cars.y - FAR_BANK), 0)).sum(0)


fitness = jax.jit(play)


def compile_run(population: int, generations: int, sigma: float) -> Callable[[int], tuple[Array, Array]]:
    """A compiled search. From a seed it gives each generation's best genome, and that genome's fitness."""
    strategy = CMA_ES(population_size=population, solution=jnp.zeros(WEIGHTS))
    strategy.use_negative_weights = False
    settings = strategy.default_params.replace(std_init=jnp.float32(sigma))

    def generation(state: object, key: Array) -> tuple[object, tuple[Array, Array]]:
        ask, tell = jax.random.split(key)
        genomes, state = strategy.ask(ask, state, settings)
        scores = fitness(genomes)
        return strategy.tell(tell, genomes, scores, state, settings)[0], (genomes[scores.argmin()], scores.min())

    def run(seed: int) -> tuple[Array, Array]:
        keys = jax.random.split(jax.random.key(seed), generations + 1)
        bests: tuple[Array, Array]
        _, bests = lax.scan(generation, strategy.init(keys[0], jnp.zeros(WEIGHTS), settings), keys[1:])
        return bests

    compiled = jax.jit(run).lower(0).compile()
    return lambda seed: jax.block_until_ready(compiled(seed))
