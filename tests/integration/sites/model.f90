! Rank 0 waits for rank 1 once in each binding.
subroutine with_header()
  include 'mpif.h'
  integer :: error
  call MPI_Barrier(MPI_COMM_WORLD, error)
end subroutine

subroutine with_module()
  use mpi
  integer :: error, value = 0
  call MPI_Bcast(value, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
end subroutine

subroutine with_f08()
  use mpi_f08
  integer :: error, own = 1, total
  call MPI_Allreduce(own, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

program model
  use iso_c_binding
  use mpi
  interface
    subroutine usleep(microseconds) bind(C)
      import
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer :: error, rank
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call usleep(rank * 200000)
  call with_header()
  call usleep(rank * 200000)
  call with_module()
  call usleep(rank * 200000)
  call with_f08()
  call MPI_Finalize(error)
end program
