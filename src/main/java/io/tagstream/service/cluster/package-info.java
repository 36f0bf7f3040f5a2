/** Plans, creates and checks the topics of a Kafka cluster. */
@NullMarked
package io.tagstream.service.cluster;

import org.jspecify.annotations.NullMarked;
