def verdict(work: str, found: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {work}: {found}", flush=True)
