"""The peers' side of `peers.py`: random legal play, with every observation and mask made.

Each function returns a burst, which plays for a moment and counts the living agents' actions.
This file runs in the peers' own environment, so it imports nothing of Wargym's.
"""

import random

import numpy as np

SMAX_STEPS = 32


def smax(name, games):
    """JaxMARL's SMAX, compiled and vectorised, at the batch size that suits it on one core."""
    import jax
    import jax.numpy as jnp
    from jaxmarl.environments.smax import SMAX, map_name_to_scenario

    env = SMAX(scenario=map_name_to_scenario(name))
    armies = [env.agents[: env.num_allies], env.agents[env.num_allies :]]

    def any_legal(key, masks):
        running = jnp.cumsum(masks.astype(jnp.int32), axis=-1)
        draw = jax.random.uniform(key, (*masks.shape[:-1], 1)) * running[..., -1:]
        return (running < jnp.maximum(draw, 0.5)).sum(axis=-1)

    def step(carried, key):
        state, seen = carried
        peek_key, step_key, *army_keys = jax.random.split(key, 4)
        masks = jax.vmap(env.get_avail_actions)(state)
        actions = {}
        for army, army_key in zip(armies, army_keys, strict=True):
            picks = any_legal(army_key, jnp.stack([masks[agent] for agent in army]))
            actions |= dict(zip(army, picks, strict=True))
        after = jax.vmap(env.step)(jax.random.split(step_key, games), state, actions)
        # XLA drops whatever is never read, so read each observation at a place it cannot foresee.
        place = jax.random.randint(peek_key, (), 0, games * env.obs_size)
        read = sum(rows.ravel()[place] for rows in seen)
        read += sum(after[2][army[0]].sum() for army in armies)
        return (after[1], [after[0][agent] for agent in env.agents]), (state.unit_alive.sum(), read)

    @jax.jit
    def play(carried, key):
        key, *keys = jax.random.split(key, SMAX_STEPS + 1)
        carried, (alive, read) = jax.lax.scan(step, carried, jnp.stack(keys))
        return carried, key, alive.sum(), read.sum()

    key = jax.random.PRNGKey(0)
    seen, state = jax.jit(jax.vmap(env.reset))(jax.random.split(key, games))
    # Fixing the types now saves a second compilation.
    carried = jax.tree.map(lambda x: x.astype(x.dtype), (state, [seen[a] for a in env.agents]))

    def burst():
        nonlocal carried, key
        carried, key, alive, _ = jax.block_until_ready(play(carried, key))
        return [int(alive)]

    return burst


def magent2(map_size):
    """MAgent2's battle on its C++ engine, an array for each army, with no PettingZoo shell."""
    from magent2.environments import battle_v4

    env = battle_v4.parallel_env(map_size=map_size)
    env.reset(seed=0)
    choices = env.action_space(env.possible_agents[0]).n
    engine, rng = env.env, np.random.default_rng(0)

    def burst():
        env.reset()
        count = 0
        for _ in range(env.max_cycles):
            for army in env.handles:
                views, _ = engine.get_observation(army)
                engine.set_action(army, rng.integers(choices, size=len(views), dtype=np.int32))
                count += len(views)
            done = engine.step()
            for army in env.handles:
                engine.get_reward(army)
                engine.get_alive(army)
            engine.clear_dead()
            if done:
                break
        return [count]

    return burst


def backgammon():
    """OpenSpiel, by its quick route into NumPy. Dice rolls are timed and not counted."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("backgammon")
    observation = make_observation(game)
    mask = np.zeros(game.num_distinct_actions(), dtype=bool)
    rng = random.Random(0)

    def burst():
        state, count = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                rolls, odds = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(rolls, odds)[0])
            else:
                legal = state.legal_actions()
                observation.set_from(state, state.current_player())
                mask.fill(False)
                mask[legal] = True
                state.apply_action(rng.choice(legal))
                count += 1
        return [count]

    return burst


def connect_four():
    """PettingZoo's AEC loop, with the game's usual wrappers."""
    from pettingzoo.classic import connect_four_v3

    env, rng = connect_four_v3.env(), random.Random(0)

    def burst():
        env.reset()
        count = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[rng.randrange(len(legal))]))
                count += 1
        return [count]

    return burst
