/**
 * The {@code tagstream} command line: it parses options, prints results and sets the exit status.
 * Not part of the library's API.
 *
 * <p>A new command is a class that implements {@code Action}, listed in {@code Main.COMMANDS}. A
 * new subcommand of {@code model} extends {@code ModelCommand.SingleModelCommand}, is listed in the
 * {@code subcommands} of {@code ModelCommand}, and reaches the service through a method of {@code
 * ModelAdminClient}. Options that several commands share are in the {@code *Options} classes.
 */
@NullMarked
package io.tagstream.cli;

import org.jspecify.annotations.NullMarked;
