ARG BASE
FROM $BASE

RUN packages="apache2 libapache2-mod-php php-mysql wordpress wordpress-theme-twentytwentythree"; \
    dpkg --status $packages >/dev/null 2>&1 || { \
      apt-get update && \
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages && \
      rm -rf /var/lib/apt/lists/*; \
    }

COPY site.conf /etc/apache2/sites-available/000-default.conf
COPY config-default.php /etc/wordpress/

# The pid file of a container that was killed would keep Apache from starting again.
CMD ["sh", "-c", "rm -f /run/apache2/apache2.pid && exec apache2ctl -D FOREGROUND"]
