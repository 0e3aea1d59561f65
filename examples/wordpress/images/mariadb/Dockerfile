ARG BASE
FROM $BASE

RUN packages="mariadb-server"; \
    dpkg --status $packages >/dev/null 2>&1 || { \
      apt-get update && \
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages && \
      rm -rf /var/lib/apt/lists/*; \
    } && install --directory --owner mysql --group mysql /run/mysqld

# A new volume starts as a copy of /var/lib/mysql, where root can log in only by the socket.
CMD ["mariadbd", "--user=mysql", "--bind-address=0.0.0.0", "--skip-name-resolve"]
