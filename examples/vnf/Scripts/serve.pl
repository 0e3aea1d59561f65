# Serves HTTP on port 8080, as a worker or as the balancer, and returns once it listens.
# It needs only the Perl that every Debian system has.
use strict;
use warnings;
use IO::Socket::INET;

my ($role, $greeting) = @ARGV;
my $listener = IO::Socket::INET->new(LocalPort => 8080, Listen => 64, ReuseAddr => 1) or die "cannot listen: $@\n";

if (my $pid = fork // die "cannot fork: $!\n") {
    open my $file, '>', 'serve.pid' or die "serve.pid: $!\n";
    print $file "$pid\n";
    exit;
}

sub reply {
    my ($status, $text) = @_;
    return "HTTP/1.0 $status\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n$text\n";
}

# Tries each member, from the one whose turn it is.
sub forward {
    my ($request, $turn) = @_;
    my @members = glob 'members/*';
    for my $offset (0 .. $#members) {
        open my $file, '<', $members[($turn + $offset) % @members] or next;
        chomp(my $address = <$file>);
        my $worker = IO::Socket::INET->new(PeerAddr => $address, PeerPort => 8080, Timeout => 1) or next;
        print $worker $request;
        return join '', <$worker>;
    }
    return reply('503 Service Unavailable', 'no worker answers');
}

$SIG{CHLD} = 'IGNORE';
for (my $turn = 0; ; $turn++) {
    my $caller = $listener->accept or redo;
    next if fork // 1;
    close $listener;
    alarm 10;
    my $request = '';
    while (my $line = <$caller>) {
        $request .= $line;
        last if $line =~ /^\r?\n/;
    }
    print $caller $role eq 'worker' ? reply('200 OK', $greeting) : forward($request, $turn);
    exit;
}
