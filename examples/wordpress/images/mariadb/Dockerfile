ARG BASE
FROM $BASE

ARG PACKAGES="mariadb-server"
RUN dpkg --status $PACKAGES >/dev/null 2>&1 || { \
      apt-get update && \
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $PACKAGES && \
      rm -rf /var/lib/apt/lists/*; \
    } && install --directory --owner mysql --group mysql /run/mysqld

# A new volume starts as a copy of /var/lib/mysql, where root can log in only by the socket.
CMD ["mariadbd", "--user=mysql", "--bind-address=0.0.0.0", "--skip-name-resolve"]
