def act(turn):
    raise ValueError("no idea")
