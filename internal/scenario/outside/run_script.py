"""Has Snowflake's Python connector split the script on stdin and run it, on the snowsim that the variables name."""

import ipaddress
import os
import sys


def require_loopback(host: object) -> None:
    """Raises an error for anything but a loopback address. A name is not looked up."""
    try:
        if ipaddress.ip_address(str(host)).is_loopback:
            return
    except ValueError:
        pass
    raise SystemExit(f"{host} is not a loopback address, and this script talks to snowsim only")


def guard(event: str, args: tuple[object, ...]) -> None:
    """Stops a look-up or a connection before it is made, whichever library asks for it."""
    if event in {"socket.getaddrinfo", "socket.gethostbyname"}:
        require_loopback(args[0])
    elif event in {"socket.connect", "socket.sendto"}:
        require_loopback(args[1][0] if isinstance(args[1], tuple) else args[1])


def main() -> None:
    require_loopback(os.environ["SNOWFLAKE_HOST"])
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    sys.addaudithook(guard)
    import snowflake.connector  # after the guard, which so covers its start-up

    with snowflake.connector.connect(
        host=os.environ["SNOWFLAKE_HOST"],
        port=int(os.environ["SNOWFLAKE_PORT"]),
        protocol="http",
        account=os.environ["SNOWFLAKE_ACCOUNT"],
        user=os.environ["SNOWFLAKE_USER"],
        password=os.environ["SNOWFLAKE_PASSWORD"],
        role=os.environ["SNOWFLAKE_ROLE"],
        warehouse=os.environ["SNOWFLAKE_WAREHOUSE"],
        platform_detection_timeout_seconds=0.0,
        disable_ocsp_checks=True,
        log_imported_packages_in_telemetry=False,
    ) as connection:
        connection.telemetry_enabled = False
        connection.execute_string(sys.stdin.read(), remove_comments="--remove-comments" in sys.argv)


if __name__ == "__main__":
    main()
